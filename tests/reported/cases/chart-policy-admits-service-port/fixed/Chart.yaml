apiVersion: v2
name: admin
version: 0.3.0
