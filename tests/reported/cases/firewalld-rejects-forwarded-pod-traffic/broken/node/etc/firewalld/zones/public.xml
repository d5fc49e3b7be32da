<?xml version="1.0" encoding="utf-8"?>
<zone>
  <service name="ssh"/>
  <port port="10250" protocol="tcp"/>
  <port port="8472" protocol="udp"/>
</zone>
