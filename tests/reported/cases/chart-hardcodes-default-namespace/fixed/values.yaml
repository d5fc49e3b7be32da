brokerPort: 9092
