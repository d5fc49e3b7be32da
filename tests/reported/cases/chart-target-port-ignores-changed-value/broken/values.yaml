grpcPort: 9190
