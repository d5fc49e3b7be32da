apiVersion: v2
name: web
version: 0.3.0
