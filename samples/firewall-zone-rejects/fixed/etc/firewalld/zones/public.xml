<?xml version="1.0" encoding="utf-8"?>
<zone>
  <service name="ssh"/>
  <port port="6443" protocol="tcp"/>
</zone>
