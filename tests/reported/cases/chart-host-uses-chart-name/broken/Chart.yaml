apiVersion: v2
name: ledger
version: 0.4.0
