enable_nodelocaldns: true
