track: {price: "1 +"}
when: values.prcie > 3
sink: {type: stdout, when: len(itmes) > 0}
