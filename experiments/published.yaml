# Every published figure that `gpvision tables` shows, and the scores of ours that stand beside it.
# gpvision/analysis/published.py has the layout. Jobs start in this order, so the longest come first.
measures:
  accuracy: {label: accuracy, percent: true}
  balanced_accuracy: {label: balanced accuracy, percent: true}
  tp_rate: {label: TP rate, percent: true}
  tn_rate: {label: TN rate, percent: true}
  sensitivity: {label: sensitivity, percent: true}
  specificity: {label: specificity, percent: true}
  f_measure: {label: F-measure, digits: 3}
  box_f_measure: {label: F-measure by box, digits: 3}
  idf1: {label: IDF1, digits: 3}
  count_error: {label: error of the counts, percent: true, digits: 1}
  fps: {label: frames a second, digits: 0, judged: false}
  detection_rate: {label: found, percent: true}
  false_positives: {label: false positives, digits: 0}
  epochs: {label: epochs, digits: 0, judged: false}
  iterations: {label: iterations, digits: 1, judged: false}
  frame_auc: {label: frame AUC, percent: true, digits: 1}
  frame_eer: {label: frame EER, percent: true, digits: 1}
  pixel_auc: {label: pixel AUC, percent: true, digits: 1}
  pixel_precision: {label: pixel precision, percent: true, digits: 1}
  false_alarm_rate: {label: false alarms, percent: true, digits: 1}
  kept: {label: rows kept, percent: true, digits: 1}
  spearman: {label: Spearman correlation, digits: 4}
  mape: {label: MAPE, percent: true}
  brier: {label: Brier score, digits: 3}
  r2: {label: R², digits: 3}
  nodes: {label: nodes, digits: 0, judged: false}
  chrf: {label: chrF, percent: true, digits: 1}

papers:
  faces/mit23:
    title: "Faces: a small network on MIT-23"
    source: &faces >-
      "Penerapan Jaringan Syaraf Tiruan untuk Mendeteksi Posisi Wajah Manusia pada Citra Digital", SITIA 2005, after
      Rowley et al. 1998.
    their_data: MIT-23 with 149 faces counted, after training on 3,000 faces and 5,200 non-faces of its own.
    our_data: &our-faces >-
      MIT-23 with all 157 listed faces, drawings and playing cards among them, after training on Caltech's and CBCL's
      faces and on scenery.
    differs: with other training data and 8 more test faces
    tables:
      - title: Detection
        note: Each method takes its threshold from CMU's test set A.
        methods: [paper, gp, best]
        baseline: template
        measures: [detection_rate, false_positives]
        rows:
          - {name: MIT-23, dataset: mit23, published: {detection_rate: 71.14, false_positives: 62}}
          - {name: CMU set A, dataset: mit23, split: evaluation}

  segmentation/few-pictures:
    title: "Segmentation: from a few pictures"
    source: Cortacero et al., "Evolutionary design of explainable algorithms for biomedical image segmentation", 2023.
    their_data: scored object by object and not by pixel, so no figure is quoted.
    our_data: >-
      CrackForest (12 pictures train, 47 test), Cortacero's melanoma nuclei (12, 10), ISBI 2012's membranes (5, 10) and
      DRIVE's vessels (20, 20). Pixels are summed over the test pictures, with no tolerance at edges.
    tables:
      - title: Accuracy and size
        note: >-
          forest is a random forest on scikit-image's multiscale_basic_features, and threshold is the best single grey
          level. The forest's nodes do not count its features. On the vessels,
          DRIVE's second human observer scores 0.789.
        methods: [best, threshold]
        baseline: forest
        measures: [f_measure, nodes]
        rows: [{dataset: cracks}, {dataset: melanoma}, {dataset: membranes}, {dataset: vessels}]

  motion/few-labels:
    title: "Motion: every pixel, from 25 labelled frames"
    source: &motion '"Motion Detection in Complex Environments by Genetic Programming", GECCO 2009.'
    their_data: &no-pixels nothing comparable, as the paper scores cutouts and not pixels.
    our_data: &nine-scenes >-
      six scenes of CDnet 2014 (Wang et al.), board and candela from SBI 2015 (Maddalena and Petrosino), and campus
      from IIT Delhi.
    tables:
      - title: Accuracy
        note: >-
          mog2 and knn are OpenCV's hand-made subtractors. They do not learn from the labels, which only tune them.
          best builds on a pretrained detector that has not seen the scene.
        methods: [paper, knn, best]
        baseline: mog2
        measures: [f_measure]
        rows: &nine
          - {dataset: highway}
          - {dataset: traffic}
          - {dataset: canoe}
          - {dataset: fall}
          - {dataset: office}
          - {dataset: campus}
          - {dataset: station}
          - {dataset: board}
          - {dataset: candela}
          - name: mean of the nine
            dataset: [highway, traffic, canoe, fall, office, campus, station, board, candela]
      - title: Speed
        note: &speed >-
          Frames for each second of CPU time on one thread, at each scene's own size, without decoding.
        methods: [paper, knn, best]
        baseline: mog2
        measures: [fps]
        rows: *nine

  motion/three-labels:
    title: "Motion: every pixel, from three labelled frames"
    source: *motion
    their_data: *no-pixels
    our_data: *nine-scenes
    tables:
      - title: Accuracy
        note: best builds on a pretrained detector that has not seen the scene.
        methods: [best]
        measures: [f_measure]
        rows: *nine

  motion/no-labels:
    title: "Motion: every pixel, without labels"
    source: *motion
    their_data: *no-pixels
    our_data: *nine-scenes
    tables:
      - title: Accuracy
        note: >-
          pretrained was evolved without the scene and two others. mog2 and knn have OpenCV's defaults, shadows as
          background, and a median filter.
        methods: [knn, pretrained]
        baseline: mog2
        measures: [f_measure]
        rows: *nine
      - title: Speed
        note: *speed
        methods: [knn, pretrained]
        baseline: mog2
        measures: [fps]
        rows: *nine

  motion/paper:
    title: "Motion: the published detector"
    source: *motion
    their_data: &their-clips its own three clips from fixed cameras, which are not available.
    our_data: >-
      CDnet 2014's highway for the vehicles, and its canoe for the boats. Two clips stand in for the paper's indoor ball:
      VOT2014's ball, whose camera moves and whose labels are boxes; and indoor, CDnet's PETS2006, in which a fixed camera
      sees people in a hall.
    differs: on another clip
    tables:
      - title: Tables 4–6, scored the paper's way
        note: >-
          One pool of cutouts is split in two at random, so overlapping cutouts fall on both sides and these figures are
          optimistic. The published ones are the highest obtained, so the verdict is on our best run: the seed with the
          highest evaluation accuracy. threshold is the best cut on a cutout's mean motion.
        methods: [paper]
        baseline: threshold
        measures: [accuracy, tp_rate, tn_rate]
        best_run_on: pool-evaluation
        rows:
          - {name: "ball, training", dataset: ball, split: pool-training,
             published: &ball-training {accuracy: 99.83, tp_rate: 99.83, tn_rate: 99.83}}
          - {name: "indoor, training", dataset: indoor, split: pool-training, published: *ball-training}
          - {name: "vehicles, training", dataset: vehicles, split: pool-training,
             published: {accuracy: 99.75, tp_rate: 100, tn_rate: 99.51}}
          - {name: "boats, training", dataset: boats, split: pool-training,
             published: {accuracy: 95.52, tp_rate: 95.60, tn_rate: 95.43}}
          - {name: "ball, evaluation", dataset: ball, split: pool-evaluation,
             published: &ball-evaluation {accuracy: 97.05, tp_rate: 97.26, tn_rate: 96.85}}
          - {name: "indoor, evaluation", dataset: indoor, split: pool-evaluation, published: *ball-evaluation}
          - {name: "vehicles, evaluation", dataset: vehicles, split: pool-evaluation,
             published: {accuracy: 98.42, tp_rate: 99.51, tn_rate: 97.32}}
          - {name: "boats, evaluation", dataset: boats, split: pool-evaluation,
             published: {accuracy: 88.75, tp_rate: 90.42, tn_rate: 87.08}}
      - title: Parts that follow one another in time
        note: The first half trains, the next quarter chooses the program, and the last is the test.
        methods: [paper]
        baseline: threshold
        measures: [accuracy]
        rows:
          - {name: "ball, training", dataset: ball, split: training}
          - {name: "ball, evaluation", dataset: ball, split: evaluation}
          - {name: "ball, test", dataset: ball}
          - {name: "indoor, training", dataset: indoor, split: training}
          - {name: "indoor, evaluation", dataset: indoor, split: evaluation}
          - {name: "indoor, test", dataset: indoor}
          - {name: "vehicles, training", dataset: vehicles, split: training}
          - {name: "vehicles, evaluation", dataset: vehicles, split: evaluation}
          - {name: "vehicles, test", dataset: vehicles}
          - {name: "boats, training", dataset: boats, split: training}
          - {name: "boats, evaluation", dataset: boats, split: evaluation}
          - {name: "boats, test", dataset: boats}
      - title: Other light and other scenes
        note: The paper shows these trials in pictures only.
        methods: [paper]
        baseline: threshold
        measures: [accuracy]
        rows:
          - {name: ball at 60% of the light, dataset: ball, split: darker}
          - {name: ball at 140%, dataset: ball, split: brighter}
          - {name: ball on vehicles, dataset: ball, split: on-vehicles}
          - {name: ball on boats, dataset: ball, split: on-boats}
          - {name: indoor at 60% of the light, dataset: indoor, split: darker}
          - {name: indoor at 140%, dataset: indoor, split: brighter}
          - {name: indoor on vehicles, dataset: indoor, split: on-vehicles}
          - {name: indoor on boats, dataset: indoor, split: on-boats}
          - {name: vehicles at 60% of the light, dataset: vehicles, split: darker}
          - {name: vehicles at 140%, dataset: vehicles, split: brighter}
          - {name: vehicles on ball, dataset: vehicles, split: on-ball}
          - {name: vehicles on indoor, dataset: vehicles, split: on-indoor}
          - {name: vehicles on boats, dataset: vehicles, split: on-boats}
          - {name: boats at 60% of the light, dataset: boats, split: darker}
          - {name: boats at 140%, dataset: boats, split: brighter}
          - {name: boats on ball, dataset: boats, split: on-ball}
          - {name: boats on indoor, dataset: boats, split: on-indoor}
          - {name: boats on vehicles, dataset: boats, split: on-vehicles}
      - title: Pedestrians flagged
        note: >-
          The share of PETS 2009's cutouts with a pedestrian that each detector flags. The paper's vehicle detector ignores
          a pedestrian, and ours does not.
        methods: [paper]
        baseline: threshold
        measures: [tp_rate]
        rows:
          - {dataset: ball, split: on-pedestrians}
          - {dataset: indoor, split: on-pedestrians}
          - {dataset: vehicles, split: on-pedestrians}
          - {dataset: boats, split: on-pedestrians}

  motion/paper-generated:
    title: "Motion: the published detector on generated scenes"
    source: *motion
    their_data: *their-clips
    our_data: generated scenes with exact masks and a fixed camera, which need no files.
    tables:
      - title: Parts that follow one another in time
        methods: [paper]
        baseline: threshold
        measures: [accuracy]
        rows:
          - {name: "ball, training", dataset: ball, split: training}
          - {name: "ball, evaluation", dataset: ball, split: evaluation}
          - {name: "ball, test", dataset: ball}
          - {name: "vehicles, training", dataset: vehicles, split: training}
          - {name: "vehicles, evaluation", dataset: vehicles, split: evaluation}
          - {name: "vehicles, test", dataset: vehicles}
          - {name: "boats, training", dataset: boats, split: training}
          - {name: "boats, evaluation", dataset: boats, split: evaluation}
          - {name: "boats, test", dataset: boats}

  motion/boxes:
    title: "Motion: every pixel, from boxes alone"
    source: *motion
    their_data: *no-pixels
    our_data: six scenes of few-labels with each labelled object reduced to its box; PETS 2009; VOT2014's ball.
    tables:
      - title: Against masks
        methods: [best]
        measures: [f_measure]
        rows:
          - {dataset: highway}
          - {dataset: traffic}
          - {dataset: canoe}
          - {dataset: fall}
          - {dataset: office}
          - {dataset: campus}
          - {name: mean of the six, dataset: [highway, traffic, canoe, fall, office, campus]}
      - title: Against boxes
        note: Boxes match at an overlap of one half. The ball's camera moves.
        methods: [best]
        baseline: mog2
        measures: [box_f_measure]
        rows: [{dataset: pets}, {dataset: ball}]

  motion/tracks:
    title: "Motion: tracks and counts"
    source: *motion
    their_data: nothing comparable, as the paper follows no objects.
    our_data: the second half of PETS 2009 S2L1, with boxes by A. Milan, and of two minutes of the generated street.
    tables:
      - title: Identities
        note: >-
          IDF1 is the share of boxes that have the right identity, by motmetrics; a box matches at an overlap of one
          half. Both methods learn from 25 labelled frames, and have the same tracker.
        methods: [best]
        baseline: mog2
        measures: [idf1]
        rows: &tracked [{dataset: pets}, {dataset: street}]
      - title: Counts
        note: >-
          The errors of the counts, summed over both directions of four lines that cut the frame into thirds, as a
          share of the true crossings.
        methods: [best]
        baseline: mog2
        measures: [count_error]
        rows: *tracked

  silhouettes/human:
    title: "Silhouettes: human or not"
    source: >-
      Md Tahir, Hussain, Abdul Samad and Husain, "Pengecaman Insan Berasaskan Kaedah Profil Sentroid dan Pengelas
      Rangkaian Neural Buatan".
    their_data: its own 630 people and 320 cats and dogs, in 8 folds.
    our_data: >-
      side-views, with 720 people of CASIA gait A and 507 animals of Weizmann and ETH-80; and all, with 880 and 1,021,
      adding Penn-Fudan, ETH-80's other views and Oxford's pets. Each subject or object stays in one of 8 folds.
    tables:
      - title: The methods
        note: The published figures are Table 2's, for the angles that ANOVA keeps.
        methods: [paper, gp, best]
        baseline: aspect-ratio
        measures: [accuracy, sensitivity, specificity]
        rows:
          - {dataset: side-views, published: &together {accuracy: 98.74, sensitivity: 99.21, specificity: 97.81}}
          - {dataset: all}
      - title: Table 1, points in the profile
        methods: [paper]
        measures: [accuracy]
        rows:
          - {name: 72 points, dataset: side-views, ours: table-1@step=5, published: {accuracy: 98.7}}
          - {name: 36 points, dataset: side-views, ours: table-1@step=10, published: {accuracy: 98.8}}
          - {name: 24 points, dataset: side-views, ours: table-1@step=15, published: {accuracy: 93.5}}
      - title: Table 2, regions of the profile
        note: The paper prints 92.66 for R2's sensitivity, though its counts give 92.86.
        methods: [paper]
        measures: [accuracy, sensitivity, specificity]
        rows:
          - {name: R1, dataset: side-views, ours: table-2-R1,
             published: {accuracy: 98.63, sensitivity: 98.89, specificity: 98.13}}
          - {name: R2, dataset: side-views, ours: table-2-R2,
             published: {accuracy: 90.84, sensitivity: 92.66, specificity: 86.88}}
          - {name: R3, dataset: side-views, ours: table-2-R3,
             published: {accuracy: 98.21, sensitivity: 98.57, specificity: 97.50}}
          - {name: R4, dataset: side-views, ours: table-2-R4,
             published: {accuracy: 84.53, sensitivity: 86.83, specificity: 80.00}}
          - {name: all four, dataset: side-views, ours: table-2-together, published: *together}
      - title: A source left out
        note: Each source holds one class, so each is also tested on a model that never saw it.
        methods: [paper, gp, best]
        baseline: aspect-ratio
        measures: [accuracy]
        rows:
          - {name: CASIA, dataset: all, split: without-casia_a}
          - {name: Penn-Fudan, dataset: all, split: without-fudan}
          - {name: ETH-80, dataset: all, split: without-eth80}
          - {name: Oxford's pets, dataset: all, split: without-oxford_pet_trimaps}
          - {name: Weizmann's horses, dataset: all, split: without-weizmann_horse}

  prototypes/reduce:
    title: "Prototypes: reducing a training set"
    source: &donetsk >-
      A master's abstract on weighted temporal training samples, Donetsk National Technical University, 2013, after
      Volchenko 2010.
    their_data: &no-figures none; the source has no figures.
    our_data: &four-tables four tables from KEEL, in 5 stratified folds with equal rows kept together.
    tables:
      - title: Reducers
        note: The source claims that w-objects shrink a sample without hurting accuracy.
        methods: [w-objects, stolp, fris-stolp, random, best]
        baseline: all-1nn
        measures: [accuracy, kept]
        rows: &keel [{dataset: banana}, {dataset: phoneme}, {dataset: penbased}, {dataset: letter}]
      - title: Learners fitted to the weighted w-objects
        methods: [gmdh, gp]
        baseline: all-1nn
        measures: [accuracy]
        rows: *keel

  anomaly/ped2:
    title: "Anomaly: sparse combinations"
    source: Lu, Shi and Jia, "Abnormal Event Detection at 150 FPS in MATLAB", ICCV 2013, and a paper that applies it.
    their_data: UCSD Ped1, by Lu et al., who give no figure for Ped2. Their speed is in MATLAB on the hardware of 2013.
    our_data: UCSD Ped2, over all 2,010 test frames together.
    differs: on Ped2 and not Ped1
    tables:
      - title: Abnormal frames
        note: >-
          paper has one scale and one model, and lu has three scales and a model for each location. Others' frame AUC on
          Ped2 is 85.0 for mixtures of dynamic textures, and up to 99.2 for deep networks. Our speed is in CPU time
          on one thread, without decoding.
        methods: [paper, lu, gp, best]
        baseline: energy
        measures: [frame_auc, frame_eer, pixel_auc, pixel_precision, detection_rate, false_alarm_rate, fps]
        rows:
          - {name: Ped2, dataset: ped2, published: {frame_auc: 91.8, frame_eer: 15, pixel_auc: 63.8, fps: 143.6}}

  pictures/ecg:
    title: "Pictures: ECG traces, normal or not"
    source: '"Pemodelan Kecerdasan Buatan untuk Pengenalan Citra Elektrokardiografi", from its summary.'
    their_data: its own pictures, which are not available. It gives no accuracy.
    our_data: 491 distinct pictures by Khan and Hussain (2021, CC BY 4.0), in 5 folds. This is no medical device.
    tables:
      - title: Accuracy
        methods: [paper, gp, best, network, regions]
        baseline: majority
        measures: [accuracy, sensitivity, specificity]
        rows: [{dataset: ecg}]
      - title: Iterations to the target error
        note: The counts cannot be compared, as the paper gives no picture size, trainer or target.
        methods: [paper]
        measures: [iterations]
        rows:
          - {name: 30 units, dataset: ecg, split: training, ours: paper-units@hidden=30, published: {iterations: 463}}
          - {name: 35 units, dataset: ecg, split: training, published: {iterations: 443}}
          - {name: 40 units, dataset: ecg, split: training, ours: paper-units@hidden=40, published: {iterations: 473}}
          - {name: 45 units, dataset: ecg, split: training, ours: paper-units@hidden=45, published: {iterations: 429}}

  pictures/benchmarks:
    title: "Pictures: four sets of a few pictures"
    source: >-
      Bi, Xue and Zhang, IEEE Computational Intelligence Magazine, May 2020, Table III. The published figure is the better mean
      of its two methods 2TGP and GP-GLF.
    their_data: FEI_1 and FEI_2.
    our_data: >-
      FEI (Thomaz and Giraldi 2010), whose split may not be the paper's; ORL (Samaria and Harter 1994), with five pictures of
      each person to train on; and COIL-20 (Nene, Nayar and Murase 1996), with six views of each object.
    differs: perhaps on another split
    tables:
      - title: Accuracy
        note: Each FEI set tests 50 pictures, so one picture is 2 points there.
        methods: [gp, best, network]
        baseline: hog
        measures: [accuracy]
        rows:
          - {dataset: coil20}
          - {dataset: fei1, published: {accuracy: 89.1}}
          - {dataset: fei2, published: {accuracy: 85.5}}
          - {dataset: orl}
          - {name: mean, dataset: [coil20, fei1, fei2, orl]}
      - title: Size
        methods: [gp]
        measures: [nodes]
        rows: [{dataset: coil20}, {dataset: fei1}, {dataset: fei2}, {dataset: orl}]

  faces/comparisons:
    title: "Faces: non-faces and trainers"
    source: *faces
    their_data: its own training pictures. Only the directions of these tables are available, and no values.
    our_data: *our-faces
    tables:
      - title: False positives as non-faces are added
        note: On one picture of 15 faces and 792,772 windows, at one threshold. The paper finds that they fall.
        methods: [paper]
        measures: [false_positives, detection_rate]
        rows:
          - {name: 400 non-faces, dataset: soccer, ours: growing@non_faces=400}
          - {name: "1,000", dataset: soccer, ours: growing@non_faces=1000}
          - {name: "1,600", dataset: soccer, ours: growing@non_faces=1600}
          - {name: "2,800", dataset: soccer, ours: growing@non_faces=2800}
          - {name: "5,200", dataset: soccer, ours: growing@non_faces=5200}
      - title: Training to an error of 0.05
        note: Both take one step an epoch. The paper finds Quickprop faster.
        methods: [paper]
        measures: [epochs]
        rows:
          - {name: "Quickprop, 2,000 samples", dataset: soccer, split: training, ours: quickprop-2000}
          - {name: "Quickprop, 3,000", dataset: soccer, split: training, ours: quickprop-3000}
          - {name: "Quickprop, 4,000", dataset: soccer, split: training, ours: quickprop-4000}
          - {name: "backpropagation, 2,000", dataset: soccer, split: training, ours: backpropagation-2000}
          - {name: "backpropagation, 3,000", dataset: soccer, split: training, ours: backpropagation-3000}
          - {name: "backpropagation, 4,000", dataset: soccer, split: training, ours: backpropagation-4000}
      - title: Active learning against random non-faces
        note: On MIT-23, at one threshold, with 3,000 faces. The paper finds active learning better.
        methods: [paper]
        measures: [false_positives, detection_rate]
        rows:
          - {name: "active, 3,000 non-faces", dataset: mit23, ours: active@non_faces=3000}
          - {name: "active, 5,200", dataset: mit23, ours: active@non_faces=5200}
          - {name: "random, 3,000", dataset: mit23, ours: random@non_faces=3000}
          - {name: "random, 5,200", dataset: mit23, ours: random@non_faces=5200}

  regression/tables:
    title: "Regression: formulas for four tables"
    source: Burlacu, Kronberger and Kommenda, "Operon C++", GECCO 2020 Companion, whose repository holds the tables.
    their_data: the same tables with other splits, so no figure is quoted. The command gpvision bench engine runs Operon itself.
    our_data: airfoil, concrete, nikuradse and tower. A quarter of the rows, drawn by the seed, is the test.
    tables:
      - title: Accuracy and size
        methods: [gp, best]
        baseline: linear
        measures: [r2, nodes]
        rows: [{dataset: airfoil}, {dataset: concrete}, {dataset: nikuradse}, {dataset: tower}]

  prototypes/cases:
    title: "Prototypes: w-objects as the cases of an evolution"
    source: *donetsk
    their_data: *no-figures
    our_data: *four-tables
    tables:
      - title: One search on three sets of fitness cases
        note: The cases are the weighted w-objects, as many random rows, or every row.
        methods: [gp@cases=w-objects, gp@cases=random]
        baseline: gp@cases=all
        measures: [accuracy]
        rows: *keel

  prototypes/drift:
    title: "Prototypes: a drifting stream"
    source: *donetsk
    their_data: *no-figures
    our_data: the Electricity stream (Harries 1999). Each row is tested and then learnt, in a memory of 500 objects.
    tables:
      - title: Temporal w-objects
        note: No method here depends on the seed.
        methods: [temporal-w-objects, last-label]
        baseline: window-knn
        measures: [accuracy, kept]
        rows: [{dataset: elec}]

  rainfall/batam:
    title: "Rainfall: a network and fuzzy rules"
    source: '"Kecerdasan Buatan Hybrid untuk Prediksi Curah Hujan", from its summary.'
    their_data: Makassar in 2010, with rain classes that the summary does not give.
    our_data: BMKG's reports from Batam, trained on 2014–2021. Whether a day of 2022–2023 has 1 mm or more.
    differs: at another station
    tables:
      - title: Forecasts of the next day
        methods: [paper, majority, logistic, gp]
        baseline: persistence
        measures: [accuracy, balanced_accuracy, brier]
        rows: [{name: Batam, dataset: batam, published: {accuracy: 67.67}}]
      - title: The fuzzy system alone
        note: It sees the day's own temperature, humidity and wind, and so is no forecast.
        methods: [fuzzy]
        baseline: persistence
        measures: [accuracy, balanced_accuracy, brier]
        rows: [{name: Batam, dataset: batam, published: {accuracy: 81.64}}]

  ranking/candidates:
    title: "Ranking: fuzzy multiple-attribute decision making"
    source: '"Sistem Pendukung Keputusan Kelayakan TKI ke Luar Negeri Menggunakan FMADM", from its summary.'
    their_data: *no-figures
    our_data: 80 made-up candidates, in 5 folds.
    tables:
      - title: Agreement with the rules
        note: The examples come from the rules themselves, so paper is right by construction, and the others imitate it.
        methods: [paper, gp]
        baseline: equal-weights
        measures: [spearman]
        rows: [{dataset: candidates}]

  fuzzy/grain:
    title: "Fuzzy: grain price by Mamdani inference"
    source: '"Implementasi Logika Fuzzy Mamdani untuk Menentukan Harga Gabah", from its summary and second-hand copies.'
    their_data: market prices that are not available. Its one example, Rp 4803.6, has unknown inputs.
    our_data: 2,000 lots drawn evenly from the ranges of moisture and dirt, in 5 folds.
    tables:
      - title: Agreement with the rules
        note: The rules themselves price the examples, so paper is right by construction, and the others imitate it.
        methods: [paper, gp]
        baseline: mean
        measures: [mape]
        rows: [{dataset: grain}]

  translation/tatoeba:
    title: "Translation: English to Indonesian, directly"
    source: '"Rancangan Penerjemah Bahasa Inggris–Indonesia Menggunakan Teknik Kecerdasan Buatan", from its summary.'
    their_data: *no-figures
    our_data: lines 251–500 of 500 sentence pairs from Tatoeba, with FreeDict's dictionary.
    tables:
      - title: Agreement with a reference translation
        note: Neither method depends on the seed.
        methods: [paper]
        baseline: word-for-word
        measures: [chrf]
        rows: [{dataset: tatoeba}]
