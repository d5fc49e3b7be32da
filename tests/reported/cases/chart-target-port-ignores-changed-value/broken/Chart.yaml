apiVersion: v2
name: stream
version: 0.3.0
