apiVersion: v2
name: hub
version: 0.4.0
