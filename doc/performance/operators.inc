.. Written by devtools/bench-operators.sh --doc.

.. table:: Single operators\: the runtime's time over that of qdev on avx2

   ===================  ========  =====  ======  =====  ======  ==============
   Beside               Elements  Cases  Slower  Least  Median  Geometric mean
   ===================  ========  =====  ======  =====  ======  ==============
   ONNX Runtime 1.32.0  64        187    0       9.29x  60x     54x
   ONNX Runtime 1.32.0  16,000    187    15      0.79x  2.75x   3.22x
   LiteRT 2.4.1         64        181    0       1.31x  5.05x   5.85x
   LiteRT 2.4.1         16,000    181    25      0.45x  1.43x   2.53x
   ===================  ========  =====  ======  =====  ======  ==============

.. table:: The cases in which qdev is slower

   =======================================  ========  ========  ===========  =====
   Case                                     Elements  qdev, ns  Runtime, ns  Ratio
   =======================================  ========  ========  ===========  =====
   TFLite LEAKY_RELU int8                   16,000    2,350     1,050        0.45x
   TFLite TANH float32                      16,000    7,850     4,140        0.53x
   TFLite GELU float32                      16,000    11,200    6,520        0.58x
   TFLite QUANTIZE float32                  16,000    1,640     1,140        0.69x
   TFLite MUL int8                          16,000    5,490     3,930        0.71x
   TFLite REDUCE_MIN float32 rows           16,000    1,090     811          0.74x
   TFLite REDUCE_MAX float32 rows           16,000    1,090     815          0.75x
   TFLite CAST int32 to float32             16,000    1,760     1,360        0.77x
   ONNX MatMulInteger uint8                 16,000    36,600    28,900       0.79x
   ONNX AveragePool float32 3 x 3           16,000    17,200    13,700       0.80x
   TFLite AVERAGE_POOL_2D float32 2 x 2     16,000    3,070     2,460        0.80x
   TFLite ADD int8                          16,000    2,770     2,240        0.81x
   TFLite SUB int8                          16,000    2,770     2,240        0.81x
   TFLite DEPTH_TO_SPACE int8               16,000    1,140     928          0.81x
   TFLite REVERSE_SEQUENCE int32            16,000    1,750     1,430        0.81x
   TFLite ELU float32                       16,000    5,900     4,820        0.82x
   ONNX Tanh float32                        16,000    7,970     6,550        0.82x
   ONNX MaxPool float32 2 x 2               16,000    7,790     6,600        0.85x
   ONNX AveragePool float32 2 x 2           16,000    7,720     6,630        0.86x
   ONNX QLinearMatMul uint8                 16,000    37,700    32,600       0.86x
   ONNX com.microsoft.QGemm uint8           16,000    37,800    32,700       0.87x
   ONNX MaxPool float32 3 x 3               16,000    16,800    14,600       0.87x
   TFLite LOGISTIC float32                  16,000    6,700     5,910        0.88x
   TFLite REVERSE_V2 float32                16,000    1,670     1,480        0.89x
   ONNX LSTM float32                        16,000    56,200    50,000       0.89x
   TFLite RSQRT float32                     16,000    2,360     2,110        0.89x
   TFLite SQRT float32                      16,000    3,180     2,890        0.91x
   TFLite EXP float32                       16,000    5,650     5,160        0.91x
   TFLite TRANSPOSE float32                 16,000    1,790     1,710        0.96x
   ONNX ai.onnx.ml.LinearRegressor float32  16,000    3,920     3,780        0.96x
   ONNX MatMul float32 computed             16,000    42,300    40,800       0.96x
   TFLite ELU int8                          16,000    2,370     2,290        0.97x
   ONNX MatMul float32 constant left        16,000    38,600    37,400       0.97x
   TFLite FULLY_CONNECTED float32           16,000    56,200    54,600       0.97x
   ONNX Erf float32                         16,000    13,600    13,300       0.98x
   TFLite BATCH_MATMUL float32              16,000    41,500    40,600       0.98x
   ONNX Attention float32                   16,000    91,800    90,300       0.98x
   ONNX MatMul float32                      16,000    56,500    55,500       0.98x
   TFLite LOGISTIC int8                     16,000    2,370     2,330        0.99x
   TFLite TANH int8                         16,000    2,360     2,330        0.99x
   =======================================  ========  ========  ===========  =====
