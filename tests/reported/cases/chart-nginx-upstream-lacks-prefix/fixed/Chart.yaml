apiVersion: v2
name: portal
version: 0.4.0
