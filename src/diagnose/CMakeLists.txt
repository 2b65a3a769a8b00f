add_layer()
