.. Written by devtools/bench-operators.sh --doc.

.. table:: Single operators\: the runtime's time over that of qdev on avx2

   ===================  ========  =====  ======  =====  ======  ==============
   Beside               Elements  Cases  Slower  Least  Median  Geometric mean
   ===================  ========  =====  ======  =====  ======  ==============
   ONNX Runtime 1.32.0  64        187    0       8.09x  63x     56x
   ONNX Runtime 1.32.0  16,000    187    13      0.80x  2.62x   3.26x
   LiteRT 2.4.1         64        181    0       1.08x  4.76x   5.49x
   LiteRT 2.4.1         16,000    181    23      0.44x  1.53x   2.56x
   ===================  ========  =====  ======  =====  ======  ==============

.. table:: The cases in which qdev is slower

   =======================================  ========  ========  ===========  =====
   Case                                     Elements  qdev, ns  Runtime, ns  Ratio
   =======================================  ========  ========  ===========  =====
   TFLite LEAKY_RELU int8                   16,000    2,340     1,020        0.44x
   TFLite TANH float32                      16,000    7,460     4,170        0.56x
   TFLite GELU float32                      16,000    11,400    6,650        0.59x
   TFLite QUANTIZE float32                  16,000    1,630     1,150        0.71x
   TFLite REDUCE_MAX float32 rows           16,000    1,080     803          0.74x
   TFLite REDUCE_MIN float32 rows           16,000    1,080     815          0.75x
   ONNX MatMulInteger uint8                 16,000    36,100    28,900       0.80x
   TFLite RSQRT float32                     16,000    2,580     2,080        0.81x
   TFLite REVERSE_SEQUENCE int32            16,000    1,730     1,410        0.81x
   TFLite SUB int8                          16,000    2,680     2,180        0.81x
   TFLite ADD int8                          16,000    2,680     2,200        0.82x
   TFLite DEPTH_TO_SPACE int8               16,000    1,120     933          0.83x
   ONNX com.microsoft.QGemm uint8           16,000    37,600    32,600       0.87x
   ONNX LSTM float32                        16,000    55,800    48,700       0.87x
   ONNX QLinearMatMul uint8                 16,000    37,300    32,800       0.88x
   TFLite LOGISTIC float32                  16,000    6,700     5,900        0.88x
   TFLite SQRT float32                      16,000    3,160     2,800        0.89x
   ONNX Tanh float32                        16,000    7,480     6,740        0.90x
   TFLite EXP float32                       16,000    5,680     5,160        0.91x
   ONNX ai.onnx.ml.LinearRegressor float32  16,000    4,000     3,670        0.92x
   TFLite TRANSPOSE float32                 16,000    1,910     1,770        0.93x
   ONNX AveragePool float32 3 x 3           16,000    14,600    14,000       0.96x
   ONNX MatMul float32                      16,000    56,200    54,300       0.97x
   TFLite FULLY_CONNECTED float32           16,000    56,600    54,900       0.97x
   TFLite CAST int32 to float32             16,000    1,400     1,360        0.97x
   ONNX MatMul float32 computed             16,000    41,900    40,900       0.97x
   TFLite BATCH_MATMUL float32              16,000    42,100    41,200       0.98x
   ONNX Attention float32                   16,000    91,900    90,200       0.98x
   TFLite LOGISTIC int8                     16,000    2,340     2,310        0.98x
   TFLite ELU int8                          16,000    2,340     2,310        0.98x
   ONNX MatMul float32 constant left        16,000    38,100    37,600       0.99x
   TFLite TANH int8                         16,000    2,340     2,320        0.99x
   ONNX Erf float32                         16,000    13,300    13,200       1.00x
   ONNX Gemm float32                        16,000    56,100    56,000       1.00x
   TFLite TILE float32                      16,000    2,790     2,790        1.00x
   TFLite MUL int8                          16,000    3,900     3,900        1.00x
   =======================================  ========  ========  ===========  =====
