# What `gpvision data` lists. docs/data.md says where each checksum was found.
highway: &cdnet
  title: CDnet 2014, cars under swaying trees
  citation: >-
    Wang, Jodoin, Porikli, Konrad, Benezeth and Ishwar 2014, "CDnet 2014: An Expanded Change Detection Benchmark Dataset"
  page: https://changedetection.net/dataset2014/
  by_hand: unpack baseline/highway.zip into motion
  paths:
    motion/highway:
      url: https://changedetection.net/static/dataset/baseline/highway.zip
      checksum: sha256:44878b640a1c8c9e9a5fb5c447c596c7d21ccdf032dfc3f869313375fb1b210c
      take: &scene input/in\d+\.jpg|groundtruth/gt\d+\.png|temporalROI\.txt
traffic:
  <<: *cdnet
  title: CDnet 2014, a shaking camera
  by_hand: unpack cameraJitter/traffic.zip into motion
  paths:
    motion/traffic:
      url: http://jacarini.dinf.usherbrooke.ca/static/dataset/cameraJitter/traffic.zip
      content: 8b1bd4be00d86038afcd5e8c3d0e7100c0edc967543078a25831cc9423cb7739
      take: *scene
canoe:
  <<: *cdnet
  title: CDnet 2014, a boat on rippling water
  by_hand: unpack dynamicBackground/canoe.zip into motion
  paths:
    motion/canoe:
      url: https://changedetection.net/static/dataset/dynamicBackground/canoe.zip
      checksum: sha256:60f6fca6b03293fb1de81a5ce16167506180395f83a13abd1166c8052b2cea2f
      take: *scene
fall:
  <<: *cdnet
  title: CDnet 2014, vehicles behind a waving tree
  by_hand: unpack dynamicBackground/fall.zip into motion
  paths: {motion/fall: }
office:
  <<: *cdnet
  title: CDnet 2014, a person who stands still for long
  by_hand: unpack baseline/office.zip into motion
  paths: {motion/office: }
station:
  <<: *cdnet
  title: CDnet 2014, an indoor hall with a shiny floor
  by_hand: unpack baseline/PETS2006.zip, and put its folder at motion/station
  paths: {motion/station: }
sbi:
  title: SBI 2015, people who are in view from the start or stay long
  citation: Maddalena and Petrosino 2015, "Towards Benchmarking Scene Background Initialization"
  page: https://sbmi2015.na.icar.cnr.it/SBIdataset.html
  by_hand: put Board, Candela_m1.10 and IBMtest2, with their masks, at motion/board, candela and corridor
  paths: {motion/board: , motion/candela: , motion/corridor: }
ucsd-motion:
  title: UCSD background subtraction, short grey clips with rough masks
  citation: Mahadevan and Vasconcelos 2010, "Spatiotemporal Saliency in Dynamic Scenes"
  page: http://www.svcl.ucsd.edu/projects/background_subtraction/
  by_hand: put each clip NAME, with its masks, at motion/ucsd-NAME
  paths: {motion/ucsd-birds: , motion/ucsd-boats: , motion/ucsd-bottle: , motion/ucsd-freeway: , motion/ucsd-ocean: ,
          motion/ucsd-peds: , motion/ucsd-surf: , motion/ucsd-surfers: }
campus:
  title: tiny people, from sun to cloud
  citation: IIT Delhi, data of the course COL780
  page: the course, as we know of no public link
  by_hand: put COL780-A1-Data/illumination at motion/campus, and run with --set 'datasets.campus.size=[320,240]'
  paths: {motion/campus: }
ball:
  title: VOT2014, a ball before a moving camera
  citation: Kristan et al. 2014, "The Visual Object Tracking VOT2014 Challenge Results"
  page: https://votchallenge.net/vot2014/dataset.html
  by_hand: put the sequence ball, with its groundtruth.txt, at motion/ball
  paths: {motion/ball: }
pets:
  title: PETS 2009 S2L1, pedestrians
  citation: PETS 2009, University of Reading; boxes by A. Milan
  page: https://motchallenge.net/data/MOT15/
  by_hand: put train/PETS09-S2L1 at motion/pets
  paths: {motion/pets: }

mit23:
  title: CMU+MIT frontal faces, test set B
  citation: Sung and Poggio 1998, "Example-Based Learning for View-Based Human Face Detection"
  page: &cmu http://vasc.ri.cmu.edu/idb/html/face/frontal_images/
  by_hand: put the folder test-low of images.tar at faces/mit23, and save list.html in it
  paths: {faces/mit23: }
cmu-a:
  title: CMU+MIT frontal faces, test set A
  citation: Rowley, Baluja and Kanade 1998, "Neural Network-Based Face Detection"
  page: *cmu
  by_hand: put the folder test of images.tar at faces/cmu_a, and save list.html in it
  paths: {faces/cmu_a: }
cbcl:
  title: MIT CBCL's tight crops of faces
  citation: MIT Center for Biological and Computational Learning, CBCL face database
  page: http://cbcl.mit.edu/software-datasets/FaceData2.html
  by_hand: put train/face of face.train.tar.gz, which is within faces.tar.gz, at faces/cbcl/faces
  paths: {faces/cbcl/faces: }
caltech:
  title: Caltech 10,000 Web Faces, collected by Fink
  citation: Angelova, Abu-Mostafa and Perona 2005, "Pruning Training Sets for Learning of Object Categories"
  page: https://www.vision.caltech.edu/datasets/caltech_10k_webfaces/
  by_hand: unpack Caltech_WebFaces.tar into faces/caltech, and save WebFaces_GroundThruth.txt in that folder
  paths: {faces/caltech: }
scenery:
  title: pictures without faces
  citation: Wu et al. 2008 and the SUN database, as chosen by Hays
  page: http://cs.brown.edu/courses/cs143/proj4/
  by_hand: put data/train_non_face_scenes, or any pictures without faces, at faces/scenery
  paths: {faces/scenery: }

ped2:
  title: UCSD Ped2, abnormal events on a walkway
  citation: Mahadevan, Li, Bhalodia and Vasconcelos 2010, "Anomaly Detection in Crowded Scenes"
  page: http://www.svcl.ucsd.edu/projects/anomaly/dataset.html
  by_hand: put UCSD_Anomaly_Dataset.v1p2/UCSDped2 at anomaly/ped2
  paths:
    anomaly/ped2:
      url: http://www.svcl.ucsd.edu/projects/anomaly/UCSD_Anomaly_Dataset.tar.gz
      checksum: sha256:2329af326951f5097fdd114c50e853957d3e569493a49d22fc082a9fd791915b
      take: (?<=UCSDped2/).+

casia-a:
  title: CASIA gait A, silhouettes of walkers
  citation: Wang, Tan, Ning and Hu 2003, "Silhouette Analysis-Based Gait Recognition for Human Identification"
  page: http://www.cbsr.ia.ac.cn/english/Gait%20Databases.asp
  by_hand: unpack GaitDatasetA-silh.zip into silhouettes/human/casia_a, and then any archives within it
  paths: {silhouettes/human/casia_a: }
fudan:
  title: Penn-Fudan, masks of pedestrians
  citation: Wang, Shi, Song and Shen 2007, "Object Detection Combining Recognition and Segmentation"
  page: https://www.cis.upenn.edu/~jshi/ped_html/
  by_hand: unpack PennFudanPed.zip into silhouettes/human/fudan
  paths:
    silhouettes/human/fudan:
      url: https://www.cis.upenn.edu/~jshi/ped_html/PennFudanPed.zip
      checksum: md5:5aaa3dee905cef73325923716e38fc6d
      take: FudanPed\d+_mask\.png
weizmann-horse:
  title: the Weizmann horses
  citation: Borenstein and Ullman 2002, "Class-Specific, Top-Down Segmentation"
  page: https://www.msri.org/people/members/eranb/
  by_hand: unpack weizmann_horse_db.tar.gz into silhouettes/animal/weizmann_horse
  paths: {silhouettes/animal/weizmann_horse: }
eth80:
  title: ETH-80's cows, dogs and horses
  citation: Leibe and Schiele 2003, "Analyzing Appearance and Contour Based Methods for Object Categorization"
  page: "https://www.mpi-inf.mpg.de/departments/computer-vision-and-machine-learning/research/\
    object-recognition-and-scene-understanding/analyzing-appearance-and-contour-based-methods-for-object-categorization"
  by_hand: unpack eth80-cropped256.tgz into silhouettes/animal/eth80
  paths:
    silhouettes/animal/eth80:
      url: https://datasets.d2.mpi-inf.mpg.de/eth80/eth80-cropped256.tgz
      checksum: sha256:3552a8199bbf011bcc795364496430dbf936816f89b96ddb7a28af67cc6e6c95
      take: (cow|dog|horse)\d+-090-\d+-map\.png
oxford-pets:
  title: Oxford-IIIT Pet, trimaps of cats and dogs
  citation: Parkhi, Vedaldi, Zisserman and Jawahar 2012, "Cats and Dogs"
  page: https://www.robots.ox.ac.uk/~vgg/data/pets/
  by_hand: unpack annotations.tar.gz into silhouettes/animal/oxford_pet_trimaps
  paths:
    silhouettes/animal/oxford_pet_trimaps:
      url: https://thor.robots.ox.ac.uk/~vgg/data/pets/annotations.tar.gz
      checksum: sha256:52425fb6de5c424942b7626b428656fcbd798db970a937df61750c0f1d358e91
      take: (?<=trimaps/)(Abyssinian|Bengal|american_bulldog)_\d+\.png

ecg:
  title: pictures of 12-lead ECGs
  citation: Khan and Hussain 2021, "ECG Images dataset of Cardiac Patients", doi:10.17632/gwbz3fsgp8.2 (CC BY 4.0)
  page: https://data.mendeley.com/datasets/gwbz3fsgp8/2
  by_hand: put its four folders, with their own names, into ecg
  paths: {ecg: }

banana: &keel
  title: KEEL's table banana
  citation: >-
    Alcalá-Fdez et al. 2011, "KEEL Data-Mining Software Tool: Data Set Repository, Integration of Algorithms and
    Experimental Analysis Framework"
  page: https://sci2s.ugr.es/keel/datasets.php
  by_hand: unpack its zip, from https://sci2s.ugr.es/keel/dataset/data/classification/NAME.zip, into tabular
  paths: {tabular/banana.dat: }
phoneme: {<<: *keel, title: KEEL's table phoneme, paths: {tabular/phoneme.dat: }}
penbased: {<<: *keel, title: KEEL's table penbased, paths: {tabular/penbased.dat: }}
letter: {<<: *keel, title: KEEL's table letter, paths: {tabular/letter.dat: }}
elec:
  title: the Electricity stream
  citation: 'Harries 1999, "SPLICE-2 Comparative Evaluation: Electricity Pricing"'
  page: https://www.openml.org/d/151
  by_hand: save it as tabular/elec.csv, whether it is ARFF or CSV
  paths:
    tabular/elec.csv:
      url: https://openml.org/data/v1/download/2419/electricity.arff
      checksum: sha256:2d86fbc74c69a5c04bcde0119bce280dd6d8efa0115987edc75b77ccf024d7f2

airfoil: &operon
  title: the noise of airfoils in a wind tunnel
  citation: Brooks, Pope and Marcolini 1989, "Airfoil Self-Noise and Prediction", from the UCI repository
  page: https://github.com/heal-research/operon
  by_hand: save the table from Operon's folder data under this name, with its header and the target last
  paths: {regression/airfoil.csv: }
concrete:
  <<: *operon
  title: the strength of concrete
  citation: Yeh 1998, "Modeling of Strength of High-Performance Concrete Using Artificial Neural Networks"
  paths: {regression/concrete.csv: }
nikuradse:
  <<: *operon
  title: friction in rough pipes
  citation: Nikuradse 1933, "Strömungsgesetze in rauhen Rohren"
  paths: {regression/nikuradse.csv: }
tower:
  <<: *operon
  title: a distillation tower
  citation: >-
    Vladislavleva, Smits and den Hertog 2009, "Order of Nonlinearity as a Complexity Measure for Models Generated by
    Symbolic Regression via Pareto Genetic Programming"
  paths: {regression/tower.csv: }

vessels: &masks
  title: DRIVE, the blood vessels of the retina
  citation: Staal et al. 2004, "Ridge-Based Vessel Segmentation in Color Images of the Retina"
  page: https://drive.grand-challenge.org/
  by_hand: in train and in test, put the pictures in images and their masks in masks, with 85 on what is to be ignored
  paths: {segmentation/vessels/train: , segmentation/vessels/test: }
melanoma:
  <<: *masks
  title: the nuclei of melanoma cells
  citation: Cortacero et al. 2023, "Evolutionary Design of Explainable Algorithms for Biomedical Image Segmentation"
  page: https://github.com/KevinCortacero/Kartezio
  paths: {segmentation/melanoma/train: , segmentation/melanoma/test: }
membranes:
  <<: *masks
  title: ISBI 2012, the membranes of neurons
  citation: >-
    Arganda-Carreras et al. 2015, "Crowdsourcing the Creation of Image Segmentation Algorithms for Connectomics"
  page: https://imagej.net/events/isbi-2012-segmentation-challenge
  paths: {segmentation/membranes/train: , segmentation/membranes/test: }
cracks:
  <<: *masks
  title: CrackForest, cracks in roads
  citation: Shi et al. 2016, "Automatic Road Crack Detection Using Random Structured Forests"
  page: https://github.com/cuilimeng/CrackForest-dataset
  paths: {segmentation/cracks/train: , segmentation/cracks/test: }

fei:
  title: FEI's faces, neutral or smiling
  citation: Thomaz and Giraldi 2010, "A New Ranking Method for Principal Components Analysis and its Application to Face Image Analysis"
  page: https://fei.edu.br/~cet/facedatabase.html
  by_hand: in fei1 and fei2, put 75 people's two frontal pictures in train/neutral and train/smiling, and 25 people's in test
  paths: {pictures/fei1/train: , pictures/fei1/test: , pictures/fei2/train: , pictures/fei2/test: }
orl:
  title: the ORL faces of AT&T, 40 people
  citation: Samaria and Harter 1994, "Parameterisation of a Stochastic Model for Human Face Identification"
  page: https://cam-orl.co.uk/facedatabase.html
  by_hand: put each person's first five pictures in train/PERSON, and the other five in test/PERSON
  paths: {pictures/orl/train: , pictures/orl/test: }
coil20:
  title: COIL-20, objects on a turntable
  citation: Nene, Nayar and Murase 1996, "Columbia Object Image Library (COIL-20)"
  page: https://www.cs.columbia.edu/CAVE/software/softlib/coil-20.php
  by_hand: shrink the pictures to 64×64, and put every twelfth view in train/OBJECT and the odd views in test/OBJECT
  paths: {pictures/coil20/train: , pictures/coil20/test: }

batam:
  title: daily weather at Batam, 2014 to 2023
  citation: BMKG, Indonesia's weather service
  page: https://dataonline.bmkg.go.id/
  by_hand: put the exported monthly workbooks, under any names, into weather/batam
  paths: {weather/batam: }

tatoeba:
  title: English and Indonesian sentences
  citation: the contributors to Tatoeba (https://tatoeba.org), as chosen for LASER
  page: https://github.com/facebookresearch/LASER/blob/main/data/tatoeba/v1/README.md
  by_hand: save tatoeba.ind-eng.eng as translation/tatoeba.eng, and tatoeba.ind-eng.ind as translation/tatoeba.ind
  paths:
    translation/tatoeba.eng:
      url: https://raw.githubusercontent.com/facebookresearch/LASER/main/data/tatoeba/v1/tatoeba.ind-eng.eng
      checksum: sha256:62a3f5127b60eb3526b8fa3994a68fa1a1f114f3a395307a8808a3517c05ffc5
    translation/tatoeba.ind:
      url: https://raw.githubusercontent.com/facebookresearch/LASER/main/data/tatoeba/v1/tatoeba.ind-eng.ind
      checksum: sha256:4f03cd70cba071f746eacd3ebf6b60fd5a8377ce18b4cc52edec6721f05f352a
freedict:
  title: an English–Indonesian dictionary in dictd form
  citation: FreeDict and WikDict, eng-ind 2022.11.18, by Karl Bartel (CC BY-SA 3.0)
  page: https://freedict.org/downloads/ or Debian's package dict-freedict-eng-ind
  by_hand: save its .index and .dict.dz files in translation, both named freedict-eng-ind
  paths: {translation/freedict-eng-ind.index: , translation/freedict-eng-ind.dict.dz: }
