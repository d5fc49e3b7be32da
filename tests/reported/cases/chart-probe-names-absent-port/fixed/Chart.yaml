apiVersion: v2
name: sensor
version: 0.4.0
