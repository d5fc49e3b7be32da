apiVersion: v2
name: atlas
version: 0.3.0
