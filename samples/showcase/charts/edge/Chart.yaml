apiVersion: v2
name: edge
version: 0.1.0
