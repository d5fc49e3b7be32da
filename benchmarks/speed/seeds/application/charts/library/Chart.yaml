apiVersion: v2
name: library
type: library
version: 3.0.0
