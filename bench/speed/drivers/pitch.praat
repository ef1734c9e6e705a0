form Pitch
  sentence Input
  sentence Output
endform
Read from file: input$
To Pitch: 0.01, 60, 600
Down to PitchTier
Save as headerless spreadsheet file: output$
