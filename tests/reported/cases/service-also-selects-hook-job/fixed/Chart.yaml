apiVersion: v2
name: broker
version: 0.3.0
