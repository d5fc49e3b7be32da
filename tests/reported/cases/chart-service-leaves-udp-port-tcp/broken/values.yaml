statsdPort: 8125
