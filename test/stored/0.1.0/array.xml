<?xml version="1.0" encoding="utf-8"?>
<MicArray name="respeaker-usb">
  <pos Name="Point 1" x="-0.032" y="0" z="0"/>
  <pos Name="Point 2" x="0" y="-0.032" z="0"/>
  <pos Name="Point 3" x="0.032" y="0" z="0"/>
  <pos Name="Point 4" x="0" y="0.032" z="0"/>
</MicArray>
