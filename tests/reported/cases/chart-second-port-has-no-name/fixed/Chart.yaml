apiVersion: v2
name: builder
version: 0.4.0
