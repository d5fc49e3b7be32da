apiVersion: v2
name: bot
version: 0.3.0
