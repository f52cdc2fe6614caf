.. Written by devtools/bench-operators.sh --doc.

.. table:: Single operators\: the runtime's time over that of qdev on avx2

   ===================  ========  =====  ======  =====  ======  ==============
   Beside               Elements  Cases  Slower  Least  Median  Geometric mean
   ===================  ========  =====  ======  =====  ======  ==============
   ONNX Runtime 1.32.0  64        187    0       1.15x  62x     55x
   ONNX Runtime 1.32.0  16,000    187    17      0.05x  2.74x   3.08x
   LiteRT 2.4.1         64        181    1       0.69x  4.80x   5.44x
   LiteRT 2.4.1         16,000    181    34      0.36x  1.39x   2.40x
   ===================  ========  =====  ======  =====  ======  ==============

.. table:: The cases in which qdev is slower

   =======================================  ========  ========  ===========  =====
   Case                                     Elements  qdev, ns  Runtime, ns  Ratio
   =======================================  ========  ========  ===========  =====
   ONNX ai.onnx.ml.LabelEncoder int64       16,000    983,000   47,800       0.05x
   ONNX ScatterElements float32             16,000    981,000   78,100       0.08x
   ONNX GatherElements int64                16,000    41,600    13,700       0.33x
   TFLite SPACE_TO_DEPTH int8               16,000    3,850     1,380        0.36x
   TFLite DEPTH_TO_SPACE int8               16,000    2,400     902          0.38x
   TFLite BATCH_TO_SPACE_ND int8            16,000    9,150     3,910        0.43x
   TFLite BATCH_TO_SPACE_ND float32         16,000    9,450     4,100        0.43x
   TFLite LEAKY_RELU int8                   16,000    2,350     1,090        0.46x
   TFLite SPACE_TO_DEPTH float32            16,000    4,660     2,280        0.49x
   TFLite TANH float32                      16,000    7,860     4,140        0.53x
   TFLite GELU float32                      16,000    11,400    6,640        0.58x
   TFLite REVERSE_V2 float32                16,000    2,740     1,620        0.59x
   ONNX AveragePool float32 2 x 2           16,000    10,000    6,640        0.66x
   TFLite QUANTIZE float32                  16,000    1,660     1,130        0.68x
   TFLite DEPTH_TO_SPACE float32            64        186       128          0.69x
   TFLite MUL int8                          16,000    5,530     3,900        0.71x
   ONNX MaxPool float32 2 x 2               16,000    10,200    7,220        0.71x
   TFLite REDUCE_MIN float32 rows           16,000    1,080     794          0.73x
   TFLite REDUCE_MAX float32 rows           16,000    1,080     803          0.74x
   TFLite CAST int32 to float32             16,000    1,770     1,370        0.78x
   ONNX AveragePool float32 3 x 3           16,000    19,600    15,300       0.78x
   TFLite ELU float32                       16,000    6,070     4,810        0.79x
   ONNX MaxPool float32 3 x 3               16,000    18,700    14,900       0.79x
   TFLite RSQRT float32                     16,000    2,590     2,050        0.79x
   TFLite TILE int8                         16,000    2,060     1,640        0.79x
   TFLite AVERAGE_POOL_2D float32 2 x 2     16,000    3,080     2,450        0.80x
   TFLite REVERSE_V2 int8                   16,000    832       664          0.80x
   TFLite REVERSE_SEQUENCE int32            16,000    1,740     1,390        0.80x
   ONNX MatMulInteger uint8                 16,000    36,400    29,100       0.80x
   TFLite ADD int8                          16,000    2,790     2,250        0.80x
   TFLite SUB int8                          16,000    2,770     2,240        0.81x
   ONNX Tanh float32                        16,000    7,910     6,630        0.84x
   TFLite TILE float32                      16,000    3,670     3,150        0.86x
   ONNX LSTM float32                        16,000    56,400    48,700       0.86x
   ONNX com.microsoft.QGemm uint8           16,000    37,600    32,800       0.87x
   ONNX QLinearMatMul uint8                 16,000    37,400    32,800       0.88x
   TFLite SQRT float32                      16,000    3,160     2,830        0.89x
   TFLite EXP float32                       16,000    5,720     5,140        0.90x
   TFLite LOGISTIC float32                  16,000    6,830     6,150        0.90x
   TFLite TRANSPOSE float32                 16,000    2,050     1,880        0.92x
   ONNX ai.onnx.ml.LinearRegressor float32  16,000    3,910     3,640        0.93x
   ONNX MatMul float32                      16,000    56,700    54,300       0.96x
   TFLite TANH int8                         16,000    2,360     2,270        0.96x
   TFLite REDUCE_MIN float32 columns        16,000    786       758          0.96x
   TFLite ELU int8                          16,000    2,370     2,300        0.97x
   TFLite FULLY_CONNECTED float32           16,000    56,500    54,800       0.97x
   ONNX MatMul float32 constant left        16,000    38,400    37,400       0.97x
   ONNX Attention float32                   16,000    92,500    90,300       0.98x
   TFLite BATCH_MATMUL float32              16,000    41,900    41,100       0.98x
   TFLite LOGISTIC int8                     16,000    2,350     2,310        0.98x
   ONNX MatMul float32 computed             16,000    41,400    40,700       0.98x
   TFLite SQUEEZE float32                   16,000    1,360     1,360        1.00x
   =======================================  ========  ========  ===========  =====
