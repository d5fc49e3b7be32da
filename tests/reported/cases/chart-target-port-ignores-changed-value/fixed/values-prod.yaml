grpcPort: 5116
