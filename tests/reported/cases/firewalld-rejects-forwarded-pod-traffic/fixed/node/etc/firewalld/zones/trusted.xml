<?xml version="1.0" encoding="utf-8"?>
<zone target="ACCEPT">
  <source address="10.244.0.0/16"/>
</zone>
