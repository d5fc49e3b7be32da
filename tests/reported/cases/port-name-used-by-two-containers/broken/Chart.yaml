apiVersion: v2
name: storage
version: 0.4.0
