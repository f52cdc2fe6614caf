.. Written by devtools/bench.sh --doc.

.. table:: Time for each sample, and speed over the fastest peer, by burst size

   ================  =======  =======  ============  =====  =======  =====  =====  =======
   Model             qdev ns  qdev ns  Fastest       Its    Its      Speed  Speed  Share
                     at 32    at 1     peer          batch  ns       at 32  at 1   of peak
   ================  =======  =======  ============  =====  =======  =====  =====  =======
   conv1d_f32_1      611      942      LiteRT        32     1,180    1.92x  1.76x  57%
   conv1d_f32_2      1,870    3,510    LiteRT        32     3,770    2.02x  2.17x  51%
   conv1d_f32_3      4,630    4,720    LiteRT        32     5,930    1.28x  1.36x  76%
   conv1d_f32_4      525      1,560    OpenVINO      256    1,220    2.33x  2.55x  50%
   conv1d_int8_1     2,920    3,920    OpenVINO      4096   5,530    1.90x  3.41x  38%
   conv1d_int8_2     3,520    4,710    OpenVINO      256    5,030    1.43x  3.25x  61%
   conv1d_int8_3     428      471      OpenVINO      4096   1,530    3.58x  5.92x  11%
   conv1d_int8_4     787      1,290    OpenVINO      4096   1,410    1.80x  3.24x  52%
   conv2d_f32_1      8,680    8,750    LiteRT        32     9,370    1.08x  1.10x  75%
   conv2d_f32_2      293,000  293,000  OpenVINO      32     544,000  1.86x  1.86x  146%
   conv2d_int8_1     14,700   15,300   OpenVINO      256    17,100   1.16x  2.23x  79%
   conv2d_int8_2     1,870    2,080    OpenVINO      4096   3,230    1.73x  3.73x  57%
   dense_f32_1       517      1,340    LiteRT        256    567      1.10x  1.71x  87%
   dense_f32_2       44.5     129      LiteRT        256    39.3     0.88x  2.24x  48%
   dense_f32_3       34.3     117      LiteRT        4096   29.7     0.87x  2.81x  30%
   dense_int8_1      34.8     146      LiteRT        4096   46.8     1.35x  2.22x  12%
   dense_int8_2      94.0     269      LiteRT        4096   179      1.90x  2.16x  33%
   dense_int8_3      464      748      LiteRT        4096   908      1.95x  2.03x  91%
   dense_int8_4      106      262      LiteRT        4096   188      1.76x  1.99x  41%
   dense_int8_5      225      499      LiteRT        4096   402      1.79x  1.78x  67%
   dense_onnx_1      61.0     271      ONNX Runtime  4096   82.5     1.35x  20x    27%
   dense_onnx_2      170      400      ONNX Runtime  4096   211      1.24x  14x    68%
   depthwise_f32_1   7,240    7,320    LiteRT        32     13,100   1.81x  1.86x  47%
   depthwise_f32_2   6,270    6,400    LiteRT        32     13,000   2.08x  2.14x  46%
   depthwise_int8_1  18,900   19,600   OpenVINO      32     27,400   1.44x  2.37x  38%
   depthwise_int8_2  5,130    5,410    OpenVINO      256    10,500   2.05x  2.98x  37%
   pruned_f32_1      33,300   35,700   LiteRT        1      64,500   1.94x  1.81x  85%
   pruned_f32_2      44,600   44,700   LiteRT        1      84,800   1.90x  1.90x  87%
   pruned_int8_1     100      273      LiteRT        4096   260      2.59x  2.40x  57%
   pruned_int8_2     26.7     120      LiteRT        4096   102      3.83x  3.03x  12%
   weight_only_1     2,950    5,000    LiteRT        32     3,550    1.20x  0.97x  104%
   weight_only_2     73.3     224      OpenVINO      4096   153      2.08x  2.48x  58%
   geometric mean                                                    1.69x  2.53x
   ================  =======  =======  ============  =====  =======  =====  =====  =======
