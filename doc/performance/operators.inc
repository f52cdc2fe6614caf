.. Written by devtools/bench-operators.sh --doc.

.. table:: Single operators\: the runtime's time over that of qdev on avx2

   ===================  ========  =====  ======  =====  ======  ==============
   Beside               Elements  Cases  Slower  Least  Median  Geometric mean
   ===================  ========  =====  ======  =====  ======  ==============
   ONNX Runtime 1.32.0  64        187    0       8.75x  58x     54x
   ONNX Runtime 1.32.0  16,000    187    12      0.80x  2.72x   3.24x
   LiteRT 2.4.1         64        181    0       1.21x  4.64x   5.40x
   LiteRT 2.4.1         16,000    181    25      0.46x  1.48x   2.57x
   ===================  ========  =====  ======  =====  ======  ==============

.. table:: The cases in which qdev is slower

   =======================================  ========  ========  ===========  =====
   Case                                     Elements  qdev, ns  Runtime, ns  Ratio
   =======================================  ========  ========  ===========  =====
   TFLite LEAKY_RELU int8                   16,000    2,360     1,080        0.46x
   TFLite TANH float32                      16,000    7,620     4,130        0.54x
   TFLite GELU float32                      16,000    11,300    6,640        0.59x
   TFLite QUANTIZE float32                  16,000    1,670     1,140        0.68x
   TFLite REDUCE_MIN float32 rows           16,000    1,090     795          0.73x
   TFLite REDUCE_MAX float32 rows           16,000    1,090     812          0.75x
   ONNX MatMulInteger uint8                 16,000    36,000    28,700       0.80x
   TFLite ADD int8                          16,000    2,720     2,210        0.82x
   TFLite RSQRT float32                     16,000    2,590     2,110        0.82x
   TFLite SUB int8                          16,000    2,710     2,230        0.82x
   TFLite REVERSE_SEQUENCE int32            16,000    1,740     1,450        0.83x
   ONNX Tanh float32                        16,000    7,680     6,480        0.84x
   TFLite DEPTH_TO_SPACE int8               16,000    1,170     1,000        0.86x
   ONNX com.microsoft.QGemm uint8           16,000    37,400    32,400       0.87x
   ONNX QLinearMatMul uint8                 16,000    37,400    32,600       0.87x
   ONNX LSTM float32                        16,000    55,900    49,100       0.88x
   TFLite SQRT float32                      16,000    3,180     2,800        0.88x
   TFLite LOGISTIC float32                  16,000    6,820     6,010        0.88x
   ONNX ai.onnx.ml.LinearRegressor float32  16,000    3,970     3,580        0.90x
   TFLite REVERSE_V2 float32                16,000    1,680     1,530        0.91x
   TFLite EXP float32                       16,000    5,760     5,260        0.91x
   TFLite FULLY_CONNECTED float32           16,000    57,500    54,900       0.95x
   TFLite REDUCE_MIN float32 columns        16,000    787       752          0.96x
   TFLite ELU int8                          16,000    2,370     2,290        0.97x
   TFLite BATCH_MATMUL float32              16,000    42,100    40,700       0.97x
   ONNX MatMul float32                      16,000    55,800    54,100       0.97x
   TFLite LOGISTIC int8                     16,000    2,360     2,300        0.97x
   TFLite TANH int8                         16,000    2,370     2,310        0.97x
   TFLite REVERSE_V2 int8                   16,000    649       632          0.97x
   TFLite CAST int32 to float32             16,000    1,390     1,360        0.98x
   ONNX MatMul float32 computed             16,000    41,500    40,600       0.98x
   ONNX Attention float32                   16,000    91,500    90,000       0.98x
   TFLite ELU float32                       16,000    4,820     4,750        0.98x
   ONNX Erf float32                         16,000    13,400    13,200       0.98x
   TFLite MUL int8                          16,000    3,990     3,930        0.99x
   ONNX AveragePool float32 3 x 3           16,000    14,100    13,900       0.99x
   ONNX Gemm float32                        16,000    55,700    55,600       1.00x
   =======================================  ========  ========  ===========  =====
