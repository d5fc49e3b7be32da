apiVersion: v2
name: vault
version: 0.4.0
