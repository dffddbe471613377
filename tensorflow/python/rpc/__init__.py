"""gRPC for the tf.data service and for clusters. The services are in core/protos/rpc."""
