"""Video files, cameras and streams, decoded by PyAV."""
