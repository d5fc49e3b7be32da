apiVersion: v2
name: gate
version: 0.4.0
