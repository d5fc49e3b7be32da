apiVersion: v2
name: router
version: 0.4.0
