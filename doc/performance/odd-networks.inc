.. Written by devtools/bench.sh --doc.

.. table:: Time for each sample, and speed over the fastest peer, by burst size

   ================  =======  =======  ============  =====  =======  =====  =====  =======
   Model             qdev ns  qdev ns  Fastest       Its    Its      Speed  Speed  Share
                     at 32    at 1     peer          batch  ns       at 32  at 1   of peak
   ================  =======  =======  ============  =====  =======  =====  =====  =======
   conv1d_f32_1      605      942      LiteRT        32     1,170    1.94x  1.69x  58%
   conv1d_f32_2      1,850    3,510    OpenVINO      256    3,690    2.00x  2.09x  52%
   conv1d_f32_3      4,640    4,720    LiteRT        32     5,910    1.27x  1.31x  76%
   conv1d_f32_4      517      1,560    OpenVINO      256    1,220    2.36x  2.46x  51%
   conv1d_int8_1     2,920    3,990    OpenVINO      4096   5,560    1.90x  3.34x  38%
   conv1d_int8_2     3,510    4,640    OpenVINO      256    5,010    1.43x  3.29x  61%
   conv1d_int8_3     440      480      OpenVINO      4096   1,510    3.44x  5.65x  11%
   conv1d_int8_4     758      1,240    OpenVINO      4096   1,420    1.87x  3.31x  54%
   conv2d_f32_1      8,410    8,480    LiteRT        32     9,250    1.10x  1.14x  77%
   conv2d_f32_2      293,000  293,000  LiteRT        1      544,000  1.85x  1.86x  145%
   conv2d_int8_1     14,800   15,200   OpenVINO      256    17,100   1.16x  2.25x  78%
   conv2d_int8_2     1,890    2,090    OpenVINO      4096   3,230    1.71x  3.69x  56%
   dense_f32_1       520      1,370    LiteRT        256    575      1.11x  1.67x  87%
   dense_f32_2       45.1     133      LiteRT        256    39.2     0.87x  2.17x  47%
   dense_f32_3       33.8     120      LiteRT        4096   30.2     0.89x  2.73x  30%
   dense_int8_1      38.4     165      LiteRT        4096   46.8     1.22x  1.84x  11%
   dense_int8_2      102      288      LiteRT        4096   179      1.76x  1.98x  30%
   dense_int8_3      536      982      LiteRT        4096   908      1.69x  1.55x  79%
   dense_int8_4      106      287      LiteRT        4096   187      1.77x  1.79x  42%
   dense_int8_5      225      545      LiteRT        4096   396      1.76x  1.60x  67%
   dense_onnx_1      60.4     288      ONNX Runtime  4096   83.6     1.38x  19x    27%
   dense_onnx_2      168      534      ONNX Runtime  4096   214      1.27x  11x    68%
   depthwise_f32_1   7,170    7,230    LiteRT        256    13,500   1.88x  1.88x  48%
   depthwise_f32_2   6,290    6,450    LiteRT        256    13,400   2.12x  2.10x  46%
   depthwise_int8_1  19,100   19,500   OpenVINO      32     26,600   1.39x  2.40x  37%
   depthwise_int8_2  5,110    5,280    OpenVINO      256    10,500   2.06x  3.05x  37%
   pruned_f32_1      33,700   36,100   LiteRT        32     65,000   1.93x  1.81x  84%
   pruned_f32_2      42,800   43,000   LiteRT        32     84,300   1.97x  1.98x  90%
   pruned_int8_1     124      300      LiteRT        4096   259      2.10x  2.16x  46%
   pruned_int8_2     28.1     124      LiteRT        4096   102      3.64x  2.84x  11%
   weight_only_1     3,270    6,530    LiteRT        32     3,540    1.08x  0.72x  93%
   weight_only_2     74.9     239      OpenVINO      4096   153      2.04x  2.26x  57%
   geometric mean                                                    1.66x  2.39x
   ================  =======  =======  ============  =====  =======  =====  =====  =======
