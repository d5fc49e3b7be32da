apiVersion: v2
name: series
version: 0.3.0
