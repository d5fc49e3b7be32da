apiVersion: v2
name: mail
version: 0.4.0
