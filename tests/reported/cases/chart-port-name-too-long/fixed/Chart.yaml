apiVersion: v2
name: wifi
version: 0.4.0
