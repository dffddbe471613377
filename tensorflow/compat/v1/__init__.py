"""TensorFlow 1: graphs, sessions, and ops with the parameters and meanings that they had there."""

from tensorflow.compat._names import offer as _offer

__all__, __getattr__, __dir__ = _offer(
    __name__,
    {
        "tensorflow": """
            Assert DType GradientTape Graph IndexedSlices Module Operation SparseTensor
            SparseTensorSpec Tensor TensorArray TensorShape TensorSpec TypeSpec UnconnectedGradients
            VariableAggregation VariableSynchronization __version__ abs acos acosh add add_n argsort
            as_dtype as_string asin asinh atan atan2 atanh autograph bfloat16 bitcast bitwise bool
            broadcast_dynamic_shape broadcast_static_shape broadcast_to case cast
            clip_by_global_norm clip_by_norm clip_by_value compat concat config control_dependencies
            cos cosh cumsum custom_gradient distribute divide double dtypes dynamic_partition
            dynamic_stitch einsum ensure_shape equal executing_eagerly exp experimental eye fill
            float16 float32 float64 floor foldl foldr function get_logger get_static_value greater
            greater_equal half identity identity_n import_graph_def init_scope int16 int32
            int64 int8 is_tensor less less_equal lin_space=linspace linspace logical_and logical_not
            logical_or make_ndarray make_tensor_proto map_fn matmul maximum minimum
            multiply negative nest newaxis no_op not_equal numpy_function one_hot ones pow
            py_function range rank raw_ops realdiv repeat reshape resource reverse
            reverse_v2=reverse roll round saturate_cast scalar_mul scan scatter_nd searchsorted
            sequence_mask shape_n sigmoid sign sin sinh slice sort space_to_batch_nd split
            sqrt square stack stop_gradient strided_slice string subtract switch_case sysconfig tan
            tanh tensor_scatter_add=tensor_scatter_nd_add tensor_scatter_nd_add
            tensor_scatter_nd_max tensor_scatter_nd_min tensor_scatter_nd_sub
            tensor_scatter_nd_update tensor_scatter_sub=tensor_scatter_nd_sub
            tensor_scatter_update=tensor_scatter_nd_update tensordot test tile truediv truncatediv
            truncatemod uint16 uint32 uint64 uint8 unique unique_with_counts unstack variant version
            where_v2=where zeros OptionalSpec RaggedTensor RaggedTensorSpec complex complex64
            complex128 queue ragged type_spec_from_value
        """,
        "tensorflow.debugging": "assert_type check_numerics",
        "tensorflow.errors": "OpError",
        "tensorflow.image": "random_crop",
        "tensorflow.io": """
            FixedLenFeature FixedLenSequenceFeature VarLenFeature matching_files parse_tensor
            read_file serialize_tensor write_file
        """,
        "tensorflow.linalg": """
            cholesky cholesky_solve cross global_norm matrix_band_part=band_part
            matrix_determinant=det matrix_diag=diag matrix_diag_part=diag_part matrix_inverse=inv
            matrix_set_diag=set_diag matrix_solve=solve matrix_solve_ls=lstsq matrix_transpose
            matrix_triangular_solve=triangular_solve qr self_adjoint_eig=eigh
            self_adjoint_eigvals=eigvalsh svd trace
        """,
        "tensorflow.math": """
            angle conj imag real
            ceil cumprod digamma div_no_nan=divide_no_nan erf erfc expm1 floordiv floormod=mod
            is_finite is_inf is_nan lbeta lgamma log log1p log_sigmoid logical_xor mod polygamma
            reciprocal rint rsqrt segment_max segment_mean segment_min segment_prod segment_sum
            squared_difference unsorted_segment_max unsorted_segment_mean unsorted_segment_min
            unsorted_segment_prod unsorted_segment_sqrt_n unsorted_segment_sum zeta
        """,
        "tensorflow.random": """
            random_normal=normal random_shuffle=shuffle random_uniform=uniform
            set_random_seed=set_seed truncated_normal
        """,
        "tensorflow.sparse": "sparse_tensor_to_dense=to_dense",
        "tensorflow.strings": "string_join=join string_strip=strip",
        "tensorflow.core.framework.attr_value_pb2": "AttrValue NameAttrList",
        "tensorflow.core.framework.graph_pb2": "GraphDef",
        "tensorflow.core.framework.node_def_pb2": "NodeDef",
        "tensorflow.core.framework.summary_pb2": "HistogramProto Summary SummaryMetadata",
        "tensorflow.core.protobuf.config_pb2": """
            ConfigProto GPUOptions GraphOptions OptimizerOptions RunMetadata RunOptions
        """,
        "tensorflow.core.util.event_pb2": "Event SessionLog",
        "tensorflow.python.client.session": "InteractiveSession Session",
        "tensorflow.python.framework.default_session": "get_default_session",
        "tensorflow.python.eager.wrap_function": "wrap_function",
        "tensorflow.python.framework.scopes": """
            GraphKeys disable_eager_execution executing_eagerly_outside_functions get_default_graph
            reset_default_graph
        """,
        "tensorflow.python.framework.tensor_shape": "Dimension",
        "tensorflow.python.ops.v1_variables": """
            AUTO_REUSE Variable add_to_collection assign assign_add assign_sub get_collection
            get_variable get_variable_scope global_variables global_variables_initializer
            is_variable_initialized local_variables local_variables_initializer placeholder
            placeholder_with_default trainable_variables variable_scope variables_initializer
        """,
        "tensorflow.python.v1.arrays": """
            batch_to_space batch_to_space_nd boolean_mask constant convert_to_tensor depth_to_space
            expand_dims gather gather_nd meshgrid ones_like pad reverse_sequence shape size
            space_to_batch space_to_depth squeeze transpose where zeros_like
        """,
        "tensorflow.python.v1.checks": """
            Print assert_equal assert_greater assert_greater_equal assert_less assert_less_equal
            assert_near assert_negative assert_non_negative assert_non_positive assert_none_equal
            assert_positive assert_rank print=print_ verify_tensor_all_finite=assert_all_finite
        """,
        "tensorflow.python.v1.graphs": """
            cond device disable_v2_behavior enable_eager_execution enable_v2_behavior gradients
            group name_scope py_func while_loop
        """,
        "tensorflow.python.v1.initializers": """
            constant_initializer ones_initializer random_normal_initializer
            random_uniform_initializer truncated_normal_initializer zeros_initializer
        """,
        "tensorflow.python.v1.parsing": """
            decode_csv decode_raw parse_example parse_single_example string_to_number=to_number
        """,
        "tensorflow.python.v1.reductions": """
            argmax argmin bincount confusion_matrix count_nonzero norm reduce_all reduce_any
            reduce_logsumexp reduce_max reduce_mean reduce_min reduce_prod reduce_sum
        """,
    },
    submodules="""
        data debugging errors gfile graph_util image io linalg math nn python_io random sparse
        strings train
    """,
)
