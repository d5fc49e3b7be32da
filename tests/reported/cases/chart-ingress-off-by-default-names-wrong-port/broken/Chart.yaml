apiVersion: v2
name: tracker
version: 0.3.0
