apiVersion: v2
name: authority
version: 0.4.0
