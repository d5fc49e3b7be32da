enable_nodelocaldns: false
