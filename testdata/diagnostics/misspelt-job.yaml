needs: jbo
sink: {type: stdout}
