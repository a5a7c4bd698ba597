"""The REST protocol of UDPipe (https://ufal.mff.cuni.cz/udpipe), and its formats."""
