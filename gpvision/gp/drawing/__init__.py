"""Pictures of trees and plots of evolutions."""
