apiVersion: v2
name: collector
version: 0.3.0
