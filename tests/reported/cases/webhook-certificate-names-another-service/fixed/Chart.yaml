apiVersion: v2
name: guard
version: 1.0.0
