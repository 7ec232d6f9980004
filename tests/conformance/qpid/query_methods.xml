<?xml version="1.0"?>
<!-- The methods that Qpid's query tests call and its client's 0-9 specification lacks. -->
<amqp major="0" minor="9">
  <class name="exchange" index="40">
    <method name="query" index="30" synchronous="1">
      <response name="query-ok"/>
      <field name="ticket" type="short"/>
      <field name="name" type="shortstr"/>
    </method>
    <method name="query-ok" index="31" synchronous="1">
      <field name="type" type="shortstr"/>
      <field name="durable" type="bit"/>
      <field name="not-found" type="bit"/>
      <field name="arguments" type="table"/>
    </method>
  </class>
  <class name="binding" index="130">
    <method name="query" index="10" synchronous="1">
      <response name="query-ok"/>
      <field name="ticket" type="short"/>
      <field name="exchange" type="shortstr"/>
      <field name="queue" type="shortstr"/>
      <field name="routing-key" type="shortstr"/>
      <field name="arguments" type="table"/>
    </method>
    <method name="query-ok" index="11" synchronous="1">
      <field name="exchange-not-found" type="bit"/>
      <field name="queue-not-found" type="bit"/>
      <field name="queue-not-matched" type="bit"/>
      <field name="key-not-matched" type="bit"/>
      <field name="args-not-matched" type="bit"/>
    </method>
  </class>
</amqp>
