apiVersion: v2
name: boards
version: 0.4.0
