"""The parts of neural networks."""

from tensorflow.compat._names import offer as _offer

__all__, __getattr__, __dir__ = _offer(
    __name__,
    {
        "tensorflow.nn": """
            atrous_conv2d avg_pool1d avg_pool_v2=avg_pool batch_normalization bias_add
            conv1d_transpose conv_transpose depthwise_conv2d_backprop_filter
            depthwise_conv2d_backprop_input
            depthwise_conv2d_native_backprop_filter=depthwise_conv2d_backprop_filter
            depthwise_conv2d_native_backprop_input=depthwise_conv2d_backprop_input elu l2_loss
            l2_normalize leaky_relu log_poisson_loss max_pool1d max_pool2d max_pool_v2=max_pool relu
            relu6 selu sigmoid sigmoid_cross_entropy_with_logits silu softplus softsign swish tanh
            top_k zero_fraction
        """,
        "tensorflow.python.v1.arrays": "depth_to_space space_to_batch space_to_depth",
        "tensorflow.python.v1.convolutions": """
            avg_pool avg_pool2d=avg_pool conv1d conv2d conv2d_transpose convolution depthwise_conv2d
            max_pool pool separable_conv2d
        """,
        "tensorflow.python.v1.layers": """
            crelu dropout embedding_lookup in_top_k log_softmax moments softmax
            softmax_cross_entropy_with_logits softmax_cross_entropy_with_logits_v2
            sparse_softmax_cross_entropy_with_logits weighted_cross_entropy_with_logits
        """,
    },
)
