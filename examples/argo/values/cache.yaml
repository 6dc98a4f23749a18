memory: 512Mi
persistence: true
