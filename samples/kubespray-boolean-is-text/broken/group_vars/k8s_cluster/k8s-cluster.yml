enable_nodelocaldns: "false"
