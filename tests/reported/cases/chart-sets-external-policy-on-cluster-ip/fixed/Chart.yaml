apiVersion: v2
name: mqtt
version: 0.3.0
