helm:
  parameters:
    - name: podLabels.application
      value: $ARGOCD_APP_NAME
    - name: image.tag
      value: 1.5.0-rc.1
      forceString: true
